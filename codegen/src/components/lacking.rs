//! Components that Benthos or Wombat has, so that one we lack is not taken for a typo.

use super::Kind;

const INPUTS: &str = "\
    amqp_0_9 amqp_1 aws_kinesis aws_s3 aws_sqs azure_blob_storage azure_cosmosdb azure_queue_storage \
    azure_table_storage beanstalkd cassandra cockroachdb_changefeed discord gcp_bigquery_select \
    gcp_cloud_storage gcp_pubsub git hdfs ibm_mq \
    legacy_redpanda_migrator legacy_redpanda_migrator_offsets mongodb mongodb_change_stream \
    nanomsg nats_jetstream_batched nats_kv nats_stream nsq ockam_kafka parquet \
    pulsar redis_scan redpanda_migrator \
    redpanda_migrator_bundle schema_registry sftp spicedb_watch \
    timeplus twitter_search ww_mqtt_3 zmq4n";

const OUTPUTS: &str = "\
    amqp_0_9 amqp_1 aws_dynamodb aws_kinesis aws_kinesis_firehose aws_s3 aws_sns aws_sqs \
    azure_blob_storage azure_cosmosdb azure_data_lake_gen2 azure_queue_storage azure_table_storage \
    beanstalkd cassandra couchbase cyborgdb cypher discord elasticsearch_v8 gcp_bigquery \
    gcp_bigtable gcp_cloud_storage gcp_pubsub hdfs ibm_mq \
    legacy_redpanda_migrator legacy_redpanda_migrator_offsets mongodb nanomsg \
    nats_jetstream_batched nats_kv nats_stream nsq ockam_kafka opensearch pinecone \
    pulsar pusher qdrant questdb redis_hash \
    redpanda_migrator redpanda_migrator_bundle schema_registry sftp snowflake_put splunk_hec \
    sql ww_mqtt_3 zmq4n";

const PROCESSORS: &str = "\
    avro awk aws_bedrock_chat aws_bedrock_embeddings aws_dynamodb_partiql aws_lambda azure_cosmosdb \
    cohere_chat cohere_embeddings cohere_rerank couchbase gcp_bigquery_select gcp_vertex_ai_chat \
    gcp_vertex_ai_embeddings javascript mongodb msgpack nats_kv nats_request_reply ollama_chat \
    ollama_embeddings ollama_moderation openai_chat_completion openai_embeddings \
    openai_image_generation openai_speech openai_transcription openai_translation parquet \
    parquet_decode parquet_encode protobuf qdrant redis redis_script redpanda_data_transform \
    schema_registry_decode schema_registry_encode sentry_capture sql \
    text_chunker wasm xml";

const CACHES: &str = "\
    aws_dynamodb aws_s3 couchbase gcp_cloud_storage memcached mongodb nats_kv redpanda \
    ristretto sql";

/// Why a name that no description has is refused, if it is a real component.
pub fn reason(kind: Kind, name: &str) -> Option<&'static str> {
    let names = match kind {
        Kind::Input | Kind::Output if name == "dynamic" => {
            return Some("it takes new configs at run time, which needs an interpreter");
        }
        Kind::Input => INPUTS,
        Kind::Output => OUTPUTS,
        Kind::Processor => PROCESSORS,
        Kind::Cache => CACHES,
        Kind::RateLimit => "redis",
        Kind::Buffer => "sqlite",
        Kind::Scanner => "avro",
    };
    names.split(' ').any(|known| known == name).then_some("Wombat has it, but it is not supported here")
}
