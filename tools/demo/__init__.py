"""An outage and a crash, played with real processes."""
