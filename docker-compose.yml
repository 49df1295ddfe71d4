# Five members, a poor agent, a trainer and a trainee, over mutual TLS.
#
#   docker compose up --build      leaves the models and summaries in ./out; the servers stay up
#   docker compose down --volumes  removes everything else, keys included
#
# Each party has a volume that holds its own data and key, and mounts no other party's.

x-step: &step
  image: tutelage
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-chore: &chore
  <<: *step
  network_mode: none
  healthcheck: { disable: true }

x-party: &party
  <<: *step
  environment: { TUTELAGE_TLS: /party }
  depends_on:
    certs: { condition: service_completed_successfully }

x-member: &member
  <<: *party
  command: agent-server --data /party/data.csv --listen 0.0.0.0:50051
  networks: [committee]

services:
  split:
    <<: *chore
    build:
      context: .
      args:
        BUILDER: ${TUTELAGE_BUILDER:-rust:1.100-bookworm}
    command: split /car.csv --out /parties --members 5 --own 50
    volumes:
      - ./data/car.csv:/car.csv:ro,z
      - member-1:/parties/member-1
      - member-2:/parties/member-2
      - member-3:/parties/member-3
      - member-4:/parties/member-4
      - member-5:/parties/member-5
      - poor-agent:/parties/poor-agent
      - test:/parties/test

  certs:
    <<: *chore
    command: >
      certs all --out /parties
      --server member-1,member-2,member-3,member-4,member-5,trainee
      --caller poor-agent,trainer,visitor
    depends_on:
      split: { condition: service_completed_successfully }
    volumes:
      - ca:/parties/ca
      - member-1:/parties/member-1
      - member-2:/parties/member-2
      - member-3:/parties/member-3
      - member-4:/parties/member-4
      - member-5:/parties/member-5
      - poor-agent:/parties/poor-agent
      - trainer:/parties/trainer
      - trainee:/parties/trainee
      - visitor:/parties/visitor

  member-1: { <<: *member, volumes: ["member-1:/party:ro"], ports: ["127.0.0.1:50051:50051"] }
  member-2: { <<: *member, volumes: ["member-2:/party:ro"], ports: ["127.0.0.1:50052:50051"] }
  member-3: { <<: *member, volumes: ["member-3:/party:ro"], ports: ["127.0.0.1:50053:50051"] }
  member-4: { <<: *member, volumes: ["member-4:/party:ro"], ports: ["127.0.0.1:50054:50051"] }
  member-5: { <<: *member, volumes: ["member-5:/party:ro"], ports: ["127.0.0.1:50055:50051"] }

  poor-agent:
    <<: *party
    command: >
      poor-agent --data /party/data.csv --wait 60
      --member https://member-1:50051 --member https://member-2:50051
      --member https://member-3:50051 --member https://member-4:50051
      --member https://member-5:50051
      --out /state/model.json --summary /state/summary.json --report /state/report.html
    networks: [committee]
    healthcheck: { disable: true }
    volumes: ["poor-agent:/party:ro", "poor-agent-results:/state"]

  trainee:
    <<: *party
    command: trainee --listen 0.0.0.0:50061 --out /state/model.json
    networks: [teaching]
    volumes: ["trainee:/party:ro", "trainee-results:/state"]

  trainer:
    <<: *party
    command: >
      trainer --data /breast-cancer.csv --trainee https://trainee:50061 --wait 60
      --summary /state/summary.json --report /state/report.html
    networks: [teaching]
    healthcheck: { disable: true }
    volumes:
      - ./data/breast-cancer.csv:/breast-cancer.csv:ro,z
      - trainer:/party:ro
      - trainer-results:/state

  # Only root can give files to another user, so this one step is root, with no network.
  hand-over:
    <<: *chore
    user: "0:0"
    cap_add: [CHOWN, DAC_OVERRIDE]
    command: hand-over /results /out --like /docker-compose.yml
    depends_on:
      poor-agent: { condition: service_completed_successfully }
      trainer: { condition: service_completed_successfully }
    volumes:
      - ./docker-compose.yml:/docker-compose.yml:ro,z
      - ./out:/out:z
      - poor-agent-results:/results/poor-agent:ro
      - trainer-results:/results/trainer:ro
      - trainee-results:/results/trainee:ro
      - visitor:/results/visitor:ro
      - test:/results/test:ro

networks:
  committee:
  teaching:

volumes:
  ca:
  member-1:
  member-2:
  member-3:
  member-4:
  member-5:
  poor-agent:
  poor-agent-results:
  trainer:
  trainer-results:
  trainee:
  trainee-results:
  visitor:
  test:
