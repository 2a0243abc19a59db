"""The Tuning page's studies. Each is a generator of snapshots, so it can run as a job."""
