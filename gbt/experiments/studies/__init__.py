"""The studies of Tuning and Learn. Each is a generator of snapshots, so it can run as a job."""
