"""Opening files and archives, writing atomically, and tables. It knows of files only."""
