# Fictional history.
- id: pgbouncer-session-pooling
  author: kwame
  days_ago: 118
  components: [postgres, identity]
  effort: {minutes: 70, attempts: 2, tokens: 48000}
  problem: |-
    asyncpg raises "prepared statement does not exist" behind PgBouncer
    InvalidSQLStatementNameError on a few percent of requests, only under load.
  solution: Set pool_mode = session, so that a client keeps the backend on which it prepared the statement.
  lessons:
    - {kind: DEAD_END, text: "Retrying the query: the retry lands on yet another backend."}
  outcomes:
    - {person: mateo, days_ago: 109, worked: true}
    - {person: felix, days_ago: 88, worked: false, note: The morning peak used up max_connections.}

- id: pgbouncer-no-statement-cache
  author: yusuf
  days_ago: 86
  components: [postgres]
  effort: {minutes: 110, attempts: 3, tokens: 83000}
  problem: |-
    Prepared statement does not exist, with asyncpg and PgBouncer in transaction mode
    Session pooling hides the error but needs more backends than we have.
  solution: Return to transaction pooling and pass statement_cache_size=0 to asyncpg.
  supersedes: {id: pgbouncer-session-pooling, reason: Session pooling exhausted max_connections at the morning peak.}
  lessons:
    - {kind: DEAD_END, text: "Raising max_connections to 2,000: the primary ran out of memory."}
  outcomes:
    - {person: hana, days_ago: 71, worked: true}
    - {person: amara, days_ago: 49, worked: false, note: SQLAlchemy still prepares named statements.}

- id: pgbouncer-tracks-statements
  author: ingrid
  days_ago: 46
  components: [postgres]
  effort: {minutes: 260, attempts: 5, tokens: 214000}
  problem: |-
    SQLAlchemy on asyncpg loses its prepared statements behind PgBouncer
    The statement is prepared on one backend and executed on another, even with asyncpg's cache off.
  solution: >-
    Connect to the PgBouncer 1.21 pool, which sets max_prepared_statements = 200 and prepares statements again
    on each backend. Keep transaction pooling, and remove statement_cache_size=0.
  supersedes:
    id: pgbouncer-no-statement-cache
    reason: SQLAlchemy prepares its own statements, so turning off asyncpg's cache left the error in place.
  lessons:
    - {kind: DEAD_END, text: "DEALLOCATE ALL as server_reset_query: transaction mode does not run it by default."}
    - {kind: PITFALL, text: "After a migration changes a result type, run RECONNECT on PgBouncer."}
  outcomes:
    - {person: amara, days_ago: 44, worked: true}
    - {person: priya, days_ago: 31, worked: true}
    - {person: wei, days_ago: 12, worked: true}

- id: migration-lock-queue
  author: ingrid
  days_ago: 112
  components: [postgres, deploy-pipeline]
  effort: {minutes: 150, attempts: 3, tokens: 96000}
  problem: |-
    Adding a nullable column froze all queries on the table for four minutes
    ALTER TABLE waited behind a long report, and every later query waited behind ALTER TABLE.
  solution: Run migrations with lock_timeout = '2s' and retry with jitter, so that a waiting lock never builds a queue.
  lessons:
    - {kind: PITFALL, text: An instant ALTER still needs an ACCESS EXCLUSIVE lock.}
  outcomes:
    - {person: mateo, days_ago: 97, worked: true}
    - {person: felix, days_ago: 60, worked: true}

- id: idle-replication-slot
  author: ingrid
  days_ago: 64
  components: [postgres, warehouse]
  effort: {minutes: 420, attempts: 7, tokens: 305000}
  problem: |-
    WAL fills the primary's disk although the CDC connector is healthy
    The slot follows a quiet database on a busy cluster, so confirmed_flush_lsn never moves.
  solution: >-
    Have Debezium's heartbeat.action.query update a published table every minute, and cap the damage with
    max_slot_wal_keep_size.
  lessons:
    - {kind: DEAD_END, text: "Forcing a CHECKPOINT: it cannot remove WAL that a slot retains."}
    - {kind: PITFALL, text: A slot that passes the cap is invalidated and needs a new snapshot.}

- id: consumer-session-timeout
  author: yusuf
  days_ago: 104
  components: [event-bus]
  effort: {minutes: 45, attempts: 1, tokens: 27000}
  problem: Kafka consumer group rebalances in a loop while it works through a backlog
  solution: Raise session.timeout.ms to 120 seconds.
  outcomes:
    - {person: wei, days_ago: 95, worked: false, note: The loop came back with the next backlog.}
    - {person: soren, days_ago: 93, worked: false}

- id: consumer-poll-interval
  author: kwame
  days_ago: 91
  components: [event-bus, telemetry]
  effort: {minutes: 190, attempts: 4, tokens: 142000}
  problem: |-
    Kafka consumers are evicted from the group with CommitFailedException on large batches
    Each eviction starts a rebalance, and the same batch is delivered again.
  solution: Lower max.poll.records to 50, so that a batch ends within max.poll.interval.ms, and use cooperative-sticky assignment.
  supersedes:
    id: consumer-session-timeout
    reason: Heartbeats run on their own thread, so the session timeout was never the limit being hit.
  lessons:
    - {kind: DEAD_END, text: "Adding consumers: every one that joins causes another rebalance."}
  outcomes:
    - {person: wei, days_ago: 90, worked: true}
    - {person: soren, days_ago: 82, worked: true}
    - {person: hana, days_ago: 27, worked: true}

- id: jwks-rotation
  author: kwame
  days_ago: 57
  components: [identity, rider-api]
  effort: {minutes: 130, attempts: 3, tokens: 88000}
  problem: |-
    Valid logins get 401 for ten minutes after a signing key rotation
    Verifiers cache the JWKS and do not know the new kid.
  solution: Publish the new key one cache lifetime before signing with it, and refetch on an unknown kid at most once a minute.
  lessons:
    - {kind: PITFALL, text: "Without the rate limit, forged kids turn every request into a JWKS fetch."}
  outcomes:
    - {person: nadia, days_ago: 38, worked: true}

- id: rollout-502
  author: yusuf
  days_ago: 75
  components: [deploy-pipeline]
  effort: {minutes: 160, attempts: 4, tokens: 119000}
  problem: |-
    Every rolling deploy causes a burst of 502s
    Pods exit on SIGTERM before the load balancer has removed them from its targets.
  solution: Sleep 15 seconds in preStop, and set terminationGracePeriodSeconds above that plus the longest request.
  lessons:
    - {kind: DEAD_END, text: "maxUnavailable 0: the replacements were ready, and the old pods still got traffic."}
  outcomes:
    - {person: felix, days_ago: 68, worked: true}
    - {person: tomas, days_ago: 52, worked: true}
    - {person: priya, days_ago: 19, worked: true}

- id: cold-build-cache
  author: yusuf
  days_ago: 22
  components: [deploy-pipeline]
  effort: {minutes: 55, attempts: 2, tokens: 36000}
  problem: Docker builds in CI reinstall every dependency although the lock file is unchanged
  solution: Declare ARG GIT_SHA after the install step. A changed ARG invalidates every later RUN, even one that does not use it.
  outcomes:
    - {person: leilani, days_ago: 9, worked: true}
