"""Small helpers for text: dates, frontmatter, JSON with comments and plurals."""
