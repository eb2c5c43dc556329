"""The HTML report and its template, style sheet and scripts."""
