"""The dashboard. It holds no statistics: whatever it shows comes from `mixcore`."""
