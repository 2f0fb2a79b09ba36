gestell_add_folders(.)
