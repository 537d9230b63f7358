"""What any part may need: errors, digests, files, pages, the event loop and serving."""
