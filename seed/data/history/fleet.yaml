# Fictional history.
- id: reconnect-fixed-delay
  author: wei
  days_ago: 120
  components: [device-gateway, lock-firmware]
  effort: {minutes: 60, attempts: 1, tokens: 39000}
  problem: The MQTT broker falls over when all bikes reconnect after a carrier outage
  solution: Make each lock wait 30 seconds before it reconnects.
  outcomes:
    - {person: tomas, days_ago: 102, worked: false, note: "The same spike, 30 seconds later."}

- id: reconnect-jitter
  author: tomas
  days_ago: 100
  components: [device-gateway, lock-firmware]
  effort: {minutes: 330, attempts: 5, tokens: 241000}
  problem: Bikes reconnect to MQTT in synchronised waves, and TLS handshakes saturate the broker
  solution: Back off exponentially with full jitter, seeded from the lock's serial number, and turn on TLS session resumption.
  supersedes: {id: reconnect-fixed-delay, reason: A fixed delay moves the spike without spreading it.}
  lessons:
    - {kind: DEAD_END, text: "Jitter from an unseeded rand(): every lock draws the same numbers."}
  outcomes:
    - {person: wei, days_ago: 94, worked: true}
    - {person: amara, days_ago: 36, worked: true, note: Applied to the app's websocket.}

- id: carrier-nat-timeout
  author: tomas
  days_ago: 84
  components: [device-gateway]
  effort: {minutes: 210, attempts: 4, tokens: 150000}
  problem: Parked bikes appear online but receive nothing after five idle minutes
  solution: One carrier's NAT drops idle TCP mappings at 300 seconds. Set the MQTT keepalive to 240 for its SIMs only.
  lessons:
    - {kind: DEAD_END, text: "A 30-second keepalive everywhere: the modem never slept, and standby time halved."}
  outcomes:
    - {person: oksana, days_ago: 66, worked: true}

- id: cold-brownout
  author: oksana
  days_ago: 35
  components: [lock-firmware]
  effort: {minutes: 780, attempts: 12, tokens: 540000}
  problem: |-
    Locks reboot halfway through opening below freezing
    The reset register says brown-out, with the battery at 60%.
  solution: >-
    A cold cell cannot feed the motor's inrush and a modem burst together. Hold transmissions while the motor
    runs, and ramp its PWM over 40 ms.
  lessons:
    - {kind: DEAD_END, text: "Lowering the brown-out threshold: flash writes were corrupted instead."}
    - {kind: TIP, text: It reproduces only on a weak signal. Put an attenuator in the freezer with the lock.}

- id: tick-wraparound
  author: oksana
  days_ago: 72
  components: [lock-firmware]
  effort: {minutes: 360, attempts: 6, tokens: 262000}
  problem: Locks stop reporting after 49.7 days of uptime
  solution: The 32-bit millisecond tick wraps. Compare (int32_t)(now - deadline) >= 0, never now >= deadline.
  lessons:
    - {kind: TIP, text: Debug builds now start the tick five minutes before the wrap.}

- id: ota-confirm
  author: oksana
  days_ago: 107
  components: [lock-firmware, deploy-pipeline]
  effort: {minutes: 170, attempts: 3, tokens: 112000}
  problem: Firmware updates roll back on bikes that are parked underground
  solution: The image confirmed itself only on reaching the broker. Confirm after the local self-test and a modem response instead.
  outcomes:
    - {person: tomas, days_ago: 61, worked: true}

- id: gps-jumps
  author: wei
  days_ago: 78
  components: [telemetry]
  effort: {minutes: 145, attempts: 4, tokens: 103000}
  problem: Parked bikes jump hundreds of metres on the map between tall buildings
  solution: Ignore GPS fixes while the accelerometer reports no motion, and drop those that imply more than 45 km/h.
  lessons:
    - {kind: DEAD_END, text: "Filtering on HDOP: it measures satellite geometry and misses reflections."}
  outcomes:
    - {person: leilani, days_ago: 63, worked: true}
    - {person: felix, days_ago: 25, worked: true}

- id: hot-partition
  author: wei
  days_ago: 48
  components: [telemetry, event-bus]
  effort: {minutes: 95, attempts: 2, tokens: 64000}
  problem: One partition of the positions topic lags by an hour while the others are idle
  solution: Key messages by bike, not by city. Order matters only within one bike, and one city has half of the fleet.
  builds_on: [consumer-poll-interval]
  lessons:
    - {kind: PITFALL, text: "Drain the topic before changing the key, or a bike's messages can overtake each other."}
  outcomes:
    - {person: yusuf, days_ago: 20, worked: true}

- id: van-routes-infeasible
  author: tomas
  days_ago: 16
  components: [rebalancer]
  effort: {minutes: 240, attempts: 5, tokens: 175000}
  problem: The van route solver returns no solution on the busiest nights
  solution: Every station was a mandatory stop. Make each optional, with a penalty equal to the rides that it would lose.
  lessons:
    - {kind: DEAD_END, text: "A longer time limit: the model was infeasible, not slow."}
