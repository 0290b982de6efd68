# Fictional history.
- id: two-riders-one-bike
  author: felix
  days_ago: 110
  components: [trips, postgres]
  effort: {minutes: 115, attempts: 3, tokens: 76000}
  problem: Two riders can reserve the same bike if they tap in the same instant
  solution: Add a partial unique index on bike_id WHERE ended_at IS NULL, and answer its violation with 409.
  lessons:
    - {kind: DEAD_END, text: "SELECT FOR UPDATE on open reservations: there is no row to lock yet."}
  outcomes:
    - {person: priya, days_ago: 73, worked: true}

- id: lost-trip-events
  author: amara
  days_ago: 92
  components: [trips, event-bus]
  effort: {minutes: 250, attempts: 4, tokens: 181000}
  problem: Some finished rides never publish their event when a pod dies just after the commit
  solution: Write the event to an outbox table in the same transaction, and relay it from there. Consumers deduplicate by event id.
  lessons:
    - {kind: DEAD_END, text: "Publishing before the commit: consumers saw rides that had been rolled back."}
  outcomes:
    - {person: mateo, days_ago: 77, worked: true}
    - {person: kwame, days_ago: 43, worked: true}

- id: refresh-race
  author: nadia
  days_ago: 83
  components: [rider-app, identity]
  effort: {minutes: 200, attempts: 4, tokens: 137000}
  problem: |-
    Riders are logged out at random when the app returns from the background
    Parallel requests each spend the same refresh token, which trips reuse detection.
  solution: Share one in-flight refresh among all requests, and let the server accept the previous token for ten seconds.
  outcomes:
    - {person: kwame, days_ago: 70, worked: true}

- id: ble-retry
  author: amara
  days_ago: 101
  components: [rider-app]
  effort: {minutes: 50, attempts: 2, tokens: 31000}
  problem: Bluetooth connection to the lock fails with GATT status 133 on Android
  solution: Call connectGatt again, up to five times.
  outcomes:
    - {person: nadia, days_ago: 67, worked: false, note: "After a few rides, nothing connects until Bluetooth is restarted."}

- id: ble-close
  author: nadia
  days_ago: 65
  components: [rider-app, lock-firmware]
  effort: {minutes: 300, attempts: 7, tokens: 226000}
  problem: Android runs out of GATT clients after repeated Bluetooth status 133 errors
  solution: Call close() on the failed BluetoothGatt before each retry, stop scanning first, and connect with TRANSPORT_LE.
  supersedes: {id: ble-retry, reason: Each retry leaked a GATT client until the phone had none left.}
  lessons:
    - {kind: PITFALL, text: disconnect() does not free the client. Only close() does.}
  outcomes:
    - {person: amara, days_ago: 62, worked: true}

- id: nearby-bikes-scan
  author: felix
  days_ago: 59
  components: [rider-api, postgres]
  effort: {minutes: 80, attempts: 2, tokens: 52000}
  problem: The nearby bikes query takes two seconds and ignores its GiST index
  solution: Filter with ST_DWithin instead of ST_Distance < r, and index the same geography expression that the query uses.
  outcomes:
    - {person: wei, days_ago: 45, worked: true}
    - {person: leilani, days_ago: 28, worked: true}

- id: keepalive-race
  author: felix
  days_ago: 37
  components: [rider-api, deploy-pipeline]
  effort: {minutes: 175, attempts: 4, tokens: 124000}
  problem: Rare 502s from the load balancer between deploys, with nothing in uvicorn's log
  solution: Set uvicorn's keep-alive to 75 seconds, above the balancer's idle timeout of 60, so that the balancer closes first.
  builds_on: [rollout-502]
  outcomes:
    - {person: kwame, days_ago: 24, worked: true}

- id: history-pagination
  author: amara
  days_ago: 26
  components: [rider-api]
  effort: {minutes: 40, attempts: 1, tokens: 23000}
  problem: Ride history repeats rows while the rider scrolls
  solution: Replace OFFSET with a cursor on (started_at, id), so that new rides do not shift later pages.
  outcomes:
    - {person: hana, days_ago: 8, worked: true}

- id: map-marker-jank
  author: nadia
  days_ago: 6
  components: [rider-app]
  effort: {minutes: 105, attempts: 3, tokens: 72000}
  problem: The map drops to ten frames a second with more than 300 bikes in view
  solution: Draw bikes as one clustered symbol layer from a GeoJSON source, instead of a native view for each marker.
  outcomes:
    - {person: felix, days_ago: 3, worked: false, note: Still slow on old phones while positions stream in.}
