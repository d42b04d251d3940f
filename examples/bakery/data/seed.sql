create schema if not exists till;

create or replace table till.sales (
    sale_id integer not null, shop text not null, loaf text not null, loaves integer not null,
    paid decimal(8, 2) not null, voided boolean not null, sold_at timestamp not null
);
insert into till.sales values
    (1, 'quay', 'rye', 2, 8.40, false, '2026-03-02 07:10'),
    (2, 'quay', 'spelt', 1, 4.90, false, '2026-03-02 08:45'),
    (3, 'mill', 'rye', 3, 12.60, true, '2026-03-02 09:05'),
    (4, 'mill', 'rye', 1, 4.20, false, '2026-03-03 07:30'),
    (5, 'quay', 'spelt', 4, 19.60, false, '2026-03-03 11:20');

create or replace table till.counts (shop text not null, loaf text not null, on_shelf integer not null);
insert into till.counts values ('quay', 'rye', 14), ('quay', 'spelt', 6), ('mill', 'rye', 9);

create or replace table till.prices (loaf text not null, price decimal(8, 2) not null, set_at timestamp not null);
insert into till.prices values ('rye', 4.20, '2026-01-05 06:00'), ('spelt', 4.90, '2026-02-09 06:00');
