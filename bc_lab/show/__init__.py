"""Results → terminal, figures and page. Computes nothing."""
