from bc_lab.cli import command

command()
