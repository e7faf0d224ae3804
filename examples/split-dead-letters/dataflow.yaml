# Splits parcels between two topics. A record that can't be decoded, or that a step refuses, goes to
# `unroutable` as it arrived, and reaches neither sink.
apiVersion: 0.6.0
meta: {name: split-dead-letters, version: 0.1.0, namespace: examples}
config: {converter: json}

types:
  parcel:
    type: object
    properties:
      id: {type: string}
      grams: {type: u32}
      postcode: {type: string}
  pallet-slot:
    type: object
    properties:
      id: {type: string}
      kilos: {type: f64}

topics:
  parcels:
    schema: {value: {type: parcel}}
  by-bicycle:
    schema: {value: {type: parcel}}
  by-lorry:
    schema: {value: {type: pallet-slot}}

services:
  sort:
    sources:
      - {type: topic, id: parcels}
    dead-letter: unroutable
    transforms:
      - operator: map
        run: |
          fn tidy_postcode(mut parcel: Parcel) -> Result<Parcel> {
            parcel.postcode.retain(|letter| letter != ' ');
            anyhow::ensure!(parcel.postcode.len() == 6, "{:?} is not a postcode", parcel.postcode);
            Ok(parcel)
          }
    sinks:
      - type: topic
        id: by-bicycle
        transforms:
          - operator: filter
            mapping: root = this.grams <= 5000
      - type: topic
        id: by-lorry
        transforms:
          - operator: filter-map
            mapping: |
              root = if this.grams > 5000 {
                {"id": this.id, "kilos": this.grams / 1000}
              } else {
                deleted()
              }
