# Fictional history.
- id: late-rows-lookback
  author: leilani
  days_ago: 113
  components: [warehouse]
  effort: {minutes: 60, attempts: 2, tokens: 40000}
  problem: The incremental rides model misses events that bikes upload late
  solution: Reprocess the last three days by event time on every run.
  outcomes:
    - {person: soren, days_ago: 76, worked: false, note: Bikes back from the workshop upload weeks of events.}

- id: late-rows-ingestion-time
  author: soren
  days_ago: 74
  components: [warehouse, telemetry]
  effort: {minutes: 185, attempts: 3, tokens: 128000}
  problem: Events that arrive weeks late never reach the incremental rides model
  solution: Select new rows by ingestion time, with an hour of overlap, and merge on the event id.
  supersedes: {id: late-rows-lookback, reason: No window on event time is long enough for a bike in the workshop.}
  outcomes:
    - {person: leilani, days_ago: 72, worked: true}
    - {person: mateo, days_ago: 34, worked: true}

- id: revenue-fanout
  author: leilani
  days_ago: 87
  components: [warehouse, ledger]
  effort: {minutes: 70, attempts: 2, tokens: 45000}
  problem: Revenue by city is 8% higher in the dashboard than in the books
  solution: Rides that cross a zone joined once per zone. Aggregate zones to one row per ride first, and test that key for uniqueness.
  lessons:
    - {kind: DEAD_END, text: "SUM(DISTINCT amount): it also merges different rides with equal fares."}
  outcomes:
    - {person: priya, days_ago: 50, worked: true}

- id: censored-demand
  author: soren
  days_ago: 51
  components: [demand-forecast, rebalancer]
  effort: {minutes: 600, attempts: 8, tokens: 455000}
  problem: |-
    The forecast predicts no demand at the stations that run empty most often
    Vans then skip them, which confirms the forecast.
  solution: An empty station records no rides. Model rentals as Poisson, with the log of the minutes that had a bike as the offset.
  lessons:
    - {kind: DEAD_END, text: "Dropping empty hours: they are the peaks, so the bias stayed."}

- id: weather-leak
  author: soren
  days_ago: 96
  components: [demand-forecast]
  effort: {minutes: 220, attempts: 5, tokens: 158000}
  problem: Forecast error in production is twice that of the backtest
  solution: Training used observed weather, and serving uses predicted weather. Train on the prediction as it stood at the time.
  outcomes:
    - {person: leilani, days_ago: 42, worked: true}

- id: swapped-axes
  author: leilani
  days_ago: 56
  components: [city-reports]
  effort: {minutes: 35, attempts: 1, tokens: 19000}
  problem: Exported parking zones land in the Indian Ocean after reprojection
  solution: EPSG:4326 puts latitude first and GeoJSON longitude first. Build the pyproj Transformer with always_xy=True.
  outcomes:
    - {person: tomas, days_ago: 21, worked: true}

- id: export-out-of-memory
  author: leilani
  days_ago: 30
  components: [city-reports, warehouse]
  effort: {minutes: 90, attempts: 3, tokens: 58000}
  problem: The monthly city export is killed for running out of memory, even with pandas chunksize
  solution: The driver fetches the whole result before pandas chunks it. Set stream_results=True for a server-side cursor.
  outcomes:
    - {person: hana, days_ago: 14, worked: true}

- id: small-parquet-files
  author: soren
  days_ago: 13
  components: [warehouse]
  effort: {minutes: 100, attempts: 2, tokens: 69000}
  problem: Queries on raw positions spend minutes listing files before they read any
  solution: Partition by day instead of by bike, and compact each day into 256 MB Parquet files sorted by bike.
  builds_on: [late-rows-ingestion-time]
