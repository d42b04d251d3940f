-- Sample sources. `rocky test` runs this in memory, and `rocky seed --script` in playground.duckdb.
CREATE SCHEMA IF NOT EXISTS raw;

CREATE OR REPLACE TABLE raw.stations (id INTEGER NOT NULL, name VARCHAR NOT NULL, altitude_m INTEGER, keeper_phone VARCHAR);
INSERT INTO raw.stations VALUES
    (1, 'Harbour', 4, '555-0141'),
    (2, 'Orchard', 210, '555-0172'),
    (3, 'Saddle', 1340, '555-0193');

-- A week of hourly readings, which ends now.
CREATE OR REPLACE TABLE raw.readings (station_id INTEGER NOT NULL, measured_at TIMESTAMP NOT NULL, celsius DECIMAL(4, 1), rain_mm DECIMAL(5, 1));
INSERT INTO raw.readings
SELECT
    id,
    date_trunc('hour', timezone('UTC', now())) - to_hours(age),
    7 - altitude_m / 150 + 6 * sin(age * pi() / 12),
    CASE WHEN (age + id) % 17 < 3 THEN 0.4 * id ELSE 0 END
FROM raw.stations, range(168) AS hours(age);
