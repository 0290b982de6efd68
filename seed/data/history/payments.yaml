# Fictional history.
- id: double-charge-redis-lock
  author: hana
  days_ago: 115
  components: [billing]
  effort: {minutes: 90, attempts: 2, tokens: 61000}
  problem: Riders are charged twice when the card processor times out and the job is retried
  solution: Hold a 30-second Redis lock on the trip id around the charge.
  outcomes:
    - {person: hana, days_ago: 99, worked: false, note: A retry after 45 seconds charged again.}

- id: double-charge-idempotency
  author: mateo
  days_ago: 98
  components: [billing, ledger]
  effort: {minutes: 280, attempts: 4, tokens: 196000}
  problem: |-
    Duplicate card charges after a processor timeout, despite the lock
    The first request succeeds at the processor after we have given up on it.
  solution: >-
    Commit a charge row with a unique trip id before calling out, and send that row's id as the processor's
    idempotency key on every attempt.
  supersedes: {id: double-charge-redis-lock, reason: A lock stops concurrent attempts but not a later retry.}
  lessons:
    - {kind: DEAD_END, text: "Searching the processor for the charge first: its search lags by up to a minute."}
    - {kind: TIP, text: A timeout means that the result is unknown. Give it a state of its own.}
  outcomes:
    - {person: hana, days_ago: 96, worked: true}
    - {person: amara, days_ago: 58, worked: true, note: The same pattern fixed duplicate pass purchases.}

- id: ledger-deadlock
  author: mateo
  days_ago: 89
  components: [ledger, postgres]
  effort: {minutes: 120, attempts: 3, tokens: 79000}
  problem: |-
    "deadlock detected" when a refund and a top-up touch the same two accounts
  solution: Lock both accounts first with SELECT ... ORDER BY id FOR UPDATE, so that every transfer takes locks in one order.
  lessons:
    - {kind: DEAD_END, text: "SERIALIZABLE isolation: the row locks deadlock just the same."}
  outcomes:
    - {person: felix, days_ago: 41, worked: true}

- id: webhook-order
  author: priya
  days_ago: 80
  components: [billing]
  effort: {minutes: 100, attempts: 2, tokens: 67000}
  problem: A settled payment goes back to pending when processor webhooks arrive out of order
  solution: Treat a webhook as a hint. Fetch the payment, and apply its state only if that moves the state machine forward.
  builds_on: [double-charge-idempotency]
  lessons:
    - {kind: DEAD_END, text: "Sorting by the event's timestamp: it has one-second resolution, and ties are common."}
  outcomes:
    - {person: hana, days_ago: 54, worked: true}

- id: webhook-signature
  author: hana
  days_ago: 69
  components: [billing]
  effort: {minutes: 65, attempts: 3, tokens: 42000}
  problem: Webhook signature check fails only for riders with accents in their names
  solution: Compute the HMAC over the raw request bytes. The middleware parsed the JSON and serialised it again with ASCII escapes.
  outcomes:
    - {person: leilani, days_ago: 33, worked: true}

- id: fare-across-dst
  author: priya
  days_ago: 55
  components: [pricing, trips]
  effort: {minutes: 140, attempts: 3, tokens: 91000}
  problem: Rides across the daylight saving change are priced with a negative duration
  solution: Convert both ends to UTC before subtracting. Python subtracts wall-clock times when two datetimes share a tzinfo.
  lessons:
    - {kind: PITFALL, text: Aware datetimes are not enough to make arithmetic safe.}
  outcomes:
    - {person: soren, days_ago: 53, worked: true}

- id: settlement-drift
  author: hana
  days_ago: 40
  components: [ledger]
  effort: {minutes: 510, attempts: 9, tokens: 388000}
  problem: |-
    The ledger disagrees with the bank's settlement file by a few cents a day
    Only on days with partial refunds of foreign cards.
  solution: >-
    The acquirer converts a refund at the refund day's rate. Store the rate on each entry, and post the
    difference to an FX gain and loss account instead of reversing the original amount.
  lessons:
    - {kind: DEAD_END, text: "Changing the rounding mode: the drift changed sign and stayed."}
    - {kind: DEAD_END, text: "Moving the day's cutoff to the bank's time zone: it explained no rows."}

- id: tariff-stampede
  author: mateo
  days_ago: 29
  components: [pricing]
  effort: {minutes: 85, attempts: 2, tokens: 54000}
  problem: Fare quotes time out on the hour, when every cached tariff expires at once
  solution: Add 20% jitter to the TTL, and serve the stale tariff while a single task refreshes it.
  outcomes:
    - {person: nadia, days_ago: 17, worked: true}

- id: receipt-number-gaps
  author: priya
  days_ago: 11
  components: [billing, postgres]
  effort: {minutes: 75, attempts: 2, tokens: 47000}
  problem: The tax audit found gaps in our receipt numbers
  solution: Sequences do not roll back. Take the number from a counter row per country, in the transaction that issues the receipt.
  builds_on: [ledger-deadlock]
  lessons:
    - {kind: TIP, text: "Take the counter last, since its row lock is held until commit."}
