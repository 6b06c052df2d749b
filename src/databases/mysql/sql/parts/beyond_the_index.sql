-- MySQL walks the whole of an index that has all the columns, if its statistics say that the table
-- is small. So there, a parked row gets a true condition on another column.
/*!80000 AND attempts IS NOT NULL */
