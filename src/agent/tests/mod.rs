mod answers;
mod dialect_tables;
mod host_tables;
