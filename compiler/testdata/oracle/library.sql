CREATE SCHEMA raw;
CREATE TABLE books (book_id INTEGER NOT NULL, title VARCHAR NOT NULL, pages INTEGER, price DECIMAL(7,2),
    shelf STRUCT(room VARCHAR, slot INTEGER), genres VARCHAR[]);
CREATE TABLE loans (loan_id BIGINT PRIMARY KEY, book_id INTEGER NOT NULL, member_id INTEGER, lent_on DATE NOT NULL,
    returned_at TIMESTAMP, fine DECIMAL(5,2) NOT NULL);
CREATE TABLE raw.members (member_id BIGINT NOT NULL, "Full Name" VARCHAR, branch VARCHAR NOT NULL, profile JSON);
INSERT INTO books VALUES (1, 'Tides', 310, 12.50, {'room': 'east', 'slot': 4}, ['sea']), (2, 'Moss', NULL, NULL, NULL, NULL),
    (3, 'Unlent', 90, 4, NULL, []);
INSERT INTO loans VALUES (10, 1, 7, '2025-03-01', '2025-03-09 10:00', 0), (11, 2, NULL, '2025-03-02', NULL, 1.25),
    (12, 9, 8, '2025-04-02', NULL, 0);
INSERT INTO raw.members VALUES (7, 'Reader Seven', 'north', '{"age": 40}'), (9, NULL, 'south', 'null');
