"""The studio: a local web server for editing, watching and playing. Start at `routes`, or `web/main.js`."""
