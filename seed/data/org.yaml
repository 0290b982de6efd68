# Larkspoke is fictional, as are its people and everything under history/.
# Each component lists the components that it depends on.
slug: larkspoke
name: Larkspoke
business: rents out shared e-bikes
teams:
  - name: platform
    people: [ingrid, kwame, yusuf]
    components:
      postgres: []
      event-bus: []
      deploy-pipeline: []
      identity: [postgres]
  - name: payments
    people: [mateo, priya, hana]
    components:
      ledger: [postgres]
      pricing: [postgres]
      billing: [ledger, pricing, trips, event-bus]
  - name: fleet
    people: [tomas, oksana, wei]
    components:
      lock-firmware: [deploy-pipeline]
      device-gateway: [lock-firmware, event-bus]
      telemetry: [device-gateway, event-bus]
      rebalancer: [telemetry, demand-forecast]
  - name: rider
    people: [nadia, felix, amara]
    components:
      trips: [device-gateway, postgres, event-bus]
      rider-api: [trips, identity, billing, pricing]
      rider-app: [rider-api]
  - name: insights
    people: [soren, leilani]
    components:
      warehouse: [telemetry, ledger, event-bus]
      demand-forecast: [warehouse]
      city-reports: [warehouse]
