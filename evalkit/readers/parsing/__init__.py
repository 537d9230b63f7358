"""The syntax that formats are written in: CSV, workbooks, JSON, HTML and times."""
