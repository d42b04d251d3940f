-- Sample sources. `rocky test` runs this in memory, and `rocky seed --script` in playground.duckdb.
CREATE SCHEMA IF NOT EXISTS raw;

CREATE OR REPLACE TABLE raw.customers (id BIGINT NOT NULL, email VARCHAR, country VARCHAR, joined_on DATE);
INSERT INTO raw.customers
SELECT n, 'Shopper' || n || '@example.com', ['pt', 'ie', 'fi', 'nz', 'cl'][1 + n % 5], DATE '2025-10-01' + CAST(n AS INTEGER)
FROM range(1, 61) AS numbers(n);

CREATE OR REPLACE TABLE raw.products (id BIGINT NOT NULL, title VARCHAR, category VARCHAR, price_cents INTEGER);
INSERT INTO raw.products VALUES
    (1, 'Trail lantern', 'light', 3450),
    (2, 'Head torch', 'light', 1999),
    (3, 'Enamel mug', 'kitchen', 850),
    (4, 'Pocket stove', 'kitchen', 4200),
    (5, 'Wool blanket', 'sleep', 7900),
    (6, 'Hammock', 'sleep', 5600);

CREATE OR REPLACE TABLE raw.orders (id BIGINT NOT NULL, customer_id BIGINT, state VARCHAR, placed_at TIMESTAMP);
INSERT INTO raw.orders
SELECT n, 1 + n * 7 % 53, CASE WHEN n % 13 = 0 THEN 'refunded' ELSE 'paid' END, TIMESTAMP '2026-01-01 08:00:00' + to_hours(n * 7)
FROM range(1, 301) AS numbers(n);

CREATE OR REPLACE TABLE raw.order_lines (order_id BIGINT NOT NULL, product_id BIGINT NOT NULL, quantity INTEGER);
INSERT INTO raw.order_lines
SELECT n, product, 1 + (n + product) % 3
FROM range(1, 301) AS numbers(n), range(1, 7) AS products(product)
WHERE product = 1 + n % 6 OR n * product % 7 = 1;
