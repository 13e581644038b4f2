"""The article's own points, as package data. README.md says how they were measured."""
