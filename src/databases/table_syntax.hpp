#pragma once

#include <cstddef>
#include <limits>

namespace postrider::detail {

/// How a database spells things. In each pattern, `{0}` is a column unless its comment says more.
struct TableSyntax {
  char quote = '"';         ///< before a name
  const char* parked = "";  ///< our table of that name
  /// NULL unless the key {1} has a line in that table, {0}, with the destination $1.
  const char* has_line =
      "(SELECT 1 FROM {0} AS p WHERE p.destination = $1 AND p.\"key\" = {1} AND p.place IS NOT "
      "NULL "
      "LIMIT 1)";
  const char* text = "";
  /// An id or a key as text, in which bytes are `\x` and hex digits; for a column of text, and of
  /// bytes.
  const char* name = "";
  const char* bytes_name = "";
  const char* flag_name = "";    ///< as 0 or 1
  const char* uuid_name = name;  ///< in lower case
  const char* time_name = name;  ///< with all its digits; also for a floating-point number
  /// The literal {0}, such that the index of a column that `lacks_unicode` can find it.
  const char* narrow_text = "{0}";
  const char* from_hex = "";  ///< a literal of the bytes whose hex digits are {0}
  /// {0} is an element of the array whose literal is {1}; empty if there are no arrays.
  const char* is_in_array = "";
  const char* text_size = "";
  const char* bytes_size = "";
  const char* time_text = "";
  /// The time {0} milliseconds from now, for a column with and without a zone.
  const char* zoned_time = "";
  const char* time = "";
  const char* is_due = "";  ///< {0} is no later than the time {1}
  /// Finds a row if the table named $1 gives the numbers of deleted rows again; empty if none does.
  const char* reuses_numbers = "";
  /// Selects those of the numbers {0} that large objects have; empty if there are none.
  const char* large_objects = "";
  /// Finds a row if a default such as `now()` gives local times; empty if it never does.
  const char* keeps_local_time = "";
  /// Finds a row if no trigger, rule or child takes part in a change of the table named $1; empty
  /// if that cannot be asked.
  const char* is_plain = "";
  const char* check_at_once = "";  ///< makes a transaction check what it would at its commit
  const char* grantee = "";        ///< selects who is connected, as GRANT spells it
  /// Selects the statement that would keep reads from waiting for writers, if they do wait.
  const char* readers_wait = "";
  const char* top = "";  ///< before the cells, in place of `limit`: the first {0} rows
  const char* limit = " LIMIT {0} OFFSET {1}";  ///< after a SELECT: at most {0} rows, after {1}
  /// Unless it is empty, `by_index` and the next three stand in its {0}, just after the table.
  const char* hints = "";
  /// After the limit: locks the rows, and passes over those that are locked. Empty if it cannot.
  const char* skip_locked = " FOR UPDATE SKIP LOCKED";
  /// Or else, in a checked write: locks the rows. Empty if its snapshot is enough.
  const char* keep_as_read = "";
  /// Or else: locks nothing, and passes over the rows that a read would have to wait for.
  const char* skip_busy = "";
  const char* after_statement = "";  ///< of any that reads or changes the table
  const char* count_changed = "";    ///< after a change: selects the number of its rows
  std::size_t most_ids = std::numeric_limits<std::size_t>::max();  ///< in one statement
  bool has_snapshots = true;       ///< otherwise even one statement may see a part of a commit
  bool counts_utf16 = false;       ///< in the length of a column, so some characters count as two
  bool quotes_numbers = false;     ///< a literal in quotes takes the type of its column
  bool knows_write_order = false;  ///< a shape's `write_order` is that of the commits
  bool is_loosely_typed = false;   ///< any column may hold any value, and times are text
  bool has_wal = false;
  const char* by_index = "";  ///< after a table: makes a change go through the index {0}
  const char* update = "UPDATE {0} SET {1}";  ///< of a table that is called `t`
  const char* delete_from = "DELETE FROM";    ///< before a table that is called `t`
  /// Named {0}, on the table {1}, with the columns {2}; for a table, and for a partitioned one.
  const char* create_index = "CREATE INDEX {0} ON {1} ({2})";
  const char* create_partitioned_index = create_index;
  bool has_partial_indexes = true;
  const char* long_text_in_index = "{0}";
};

}  // namespace postrider::detail
