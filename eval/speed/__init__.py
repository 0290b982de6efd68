"""Speed benchmarks. Each part measures its floor, or its peers, in the same run."""
