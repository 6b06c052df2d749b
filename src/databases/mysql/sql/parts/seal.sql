concat_ws(' ', '{digest}',
  -- The views of a dump that is restored under another name still read the original.
  crc32(DATABASE()),
  (SELECT sum(crc32(table_name)) FROM information_schema.tables
   WHERE table_schema = DATABASE() AND left(table_name, 10) = 'postrider_'
     AND table_type = 'BASE TABLE'),
  (SELECT sum(crc32(view_definition)) FROM information_schema.views
   WHERE table_schema = DATABASE() AND instr('{names}', concat(' ', table_name, ' ')) > 0))
