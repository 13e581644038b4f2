"""Models → scores, odds ratios, importance and findings."""
