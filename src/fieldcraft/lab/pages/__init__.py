"""What every HTML report is made from. A page is one file, and loads nothing from anywhere."""
