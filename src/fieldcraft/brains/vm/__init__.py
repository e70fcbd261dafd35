"""The virtual machine that runs compiled bots. A bot is data, so a new bot compiles no machine code."""
