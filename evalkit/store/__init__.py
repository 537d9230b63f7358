"""All SQL on stored data: runs, replies, the ledger and shifts."""
