"""Code and Markdown as data that the page draws with text nodes. Nothing here makes HTML."""
