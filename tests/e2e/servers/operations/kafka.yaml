input:
  kafka: {addresses: ["${KAFKA}"], topics: [idle], consumer_group: idlers}
output:
  kafka: {addresses: ["${KAFKA}"], topic: copies}
