"""One small adapter a peer. A suite imports those that it needs."""
