"""The editor: shoots many cameras over a finished take, and cuts between them."""
