-- Each statement starts its line with CREATE OR REPLACE, and follows those that it needs.
${routines/routines_columns}
${routines/routines_messages}
${routines/routines_interface}
${routines/routines_positions}
${routines/routines_guards}
${routines/routines_reads}
${routines/routines_writes}
${routines/routines_retention}
${routines/routines_destinations}
${routines/routines_operations}
${routines/routines_tallies}
${routines/routines_lines}
${routines/routines_letters}
${routines/routines_front}
${routines/routines_choosing}
${routines/routines_reporting}
${routines/routines_workers}
${routines/routines_overloads}
${routines/routines_resetting}

-- Unlike the rows of postrider.migrations, this is in a dump of the schema alone.
CREATE OR REPLACE VIEW postrider.schema_version AS SELECT {version} AS version, {usable_from} AS usable_from;
