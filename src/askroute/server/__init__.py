"""An archive over HTTP, in a browser and over MCP. Everything here needs the `serve` extra."""
