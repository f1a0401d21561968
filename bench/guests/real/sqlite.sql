-- The queries of sqlite.c. Every row that they return goes into the digest.

CREATE INDEX orders_by_product ON orders(product, customer);
CREATE INDEX customers_by_name ON customers(name);

SELECT region, category, count(*), sum(price), max(age)
FROM orders
JOIN customers ON customers.id = customer
JOIN products ON products.id = product
GROUP BY region, category
ORDER BY sum(price) DESC, region, category;

SELECT note, id FROM orders ORDER BY note, id;

SELECT count(*), count(DISTINCT customer) FROM orders WHERE note LIKE '%ing %' OR note GLOB 'th*';

SELECT name, (SELECT count(*) FROM orders WHERE customer = customers.id) AS placed
FROM customers
WHERE name BETWEEN 'b' AND 'to'
ORDER BY placed DESC, id
LIMIT 50;

WITH spending AS (
  SELECT customer, sum(price) AS total
  FROM orders JOIN products ON products.id = product
  GROUP BY customer
)
SELECT name, total, rank() OVER (PARTITION BY region ORDER BY total DESC)
FROM spending JOIN customers ON id = customer
ORDER BY id;

BEGIN;
UPDATE orders SET note = upper(note), product = 1 + product / 2 WHERE customer % 5 = 0;
DELETE FROM orders WHERE product IN (SELECT id FROM products WHERE price < 3000);
COMMIT;

SELECT product, count(*), min(note), sum(length(note)) FROM orders GROUP BY product;
