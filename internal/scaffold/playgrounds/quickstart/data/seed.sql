-- Sample sources. `rocky test` runs this in memory, and `rocky seed --script` in playground.duckdb.
CREATE SCHEMA IF NOT EXISTS raw;

CREATE OR REPLACE TABLE raw.orders (
    order_id    BIGINT NOT NULL,
    customer_id BIGINT NOT NULL,
    tea         VARCHAR NOT NULL,
    amount      DECIMAL(10, 2) NOT NULL,
    status      VARCHAR NOT NULL,
    order_date  DATE NOT NULL
);

INSERT INTO raw.orders
SELECT
    n,
    1 + n * n % 41,
    ['assam', 'sencha', 'oolong', 'rooibos'][1 + n % 4],
    4.50 + n * 7 % 23,
    CASE WHEN n % 11 = 0 THEN 'cancelled' ELSE 'delivered' END,
    DATE '2026-01-01' + CAST(n // 2 AS INTEGER)
FROM range(1, 121) AS numbers(n);
