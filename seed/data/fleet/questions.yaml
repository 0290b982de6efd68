# Fictional questions that no agent can answer. They name the component that only leilani works on.
- Which time zone does city-reports use for the daily ride counts that we send to cities?
- May city-reports include rides shorter than one minute, or do the permits exclude them?
- Who signs off on city-reports before a new column goes to a city?
- How long must city-reports keep the files that it has already delivered?
