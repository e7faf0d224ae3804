# The three most frequent words of each minute.
apiVersion: 0.6.0
meta: {name: word-count, version: 0.1.0, namespace: examples}
config: {converter: json}

types:
  remark:
    type: object
    properties:
      second: {type: i64}
      text: {type: string}
  word:
    type: object
    properties:
      second: {type: i64}
      spelling: {type: string}
  tally:
    type: object
    properties:
      word: {type: string}
      count: {type: u32}
  tallies:
    type: list
    items: {type: tally}
  ranking:
    type: object
    properties:
      minute: {type: i64}
      top: {type: tallies}

topics:
  remarks:
    schema: {value: {type: remark}}
  rankings:
    schema: {value: {type: ranking}}

services:
  rank-words:
    sources:
      - {type: topic, id: remarks}
    dead-letter: too-late
    states:
      uses:
        type: keyed-state
        properties:
          key: {type: string}
          value: {type: u32}
    transforms:
      - operator: flat-map
        run: |
          fn split_words(remark: Remark) -> Result<Vec<Word>> {
            let spellings = remark.text.split(|c: char| !c.is_alphabetic()).filter(|part| !part.is_empty());
            Ok(spellings.map(|part| Word { second: remark.second, spelling: part.to_lowercase() }).collect())
          }
    window:
      tumbling: {duration: 1m}
      watermark: {grace-period: 10s}
      assign-timestamp:
        run: |
          fn when_said(word: Word, _written: i64) -> Result<i64> {
            Ok(word.second * 1000)
          }
      partition:
        assign-key:
          run: |
            fn by_spelling(word: Word) -> Result<String> {
              Ok(word.spelling)
            }
        update-state:
          run: |
            fn count_use(_word: Word) -> Result<()> {
              uses().increment(1);
              Ok(())
            }
      flush:
        run: |
          fn top_three() -> Result<Ranking> {
            let mut counts = uses();
            counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
            let top = counts.into_iter().take(3).map(|(word, count)| Tally { word, count });
            Ok(Ranking { minute: window().0 / 60_000, top: top.collect() })
          }
    sinks:
      - {type: topic, id: rankings}
