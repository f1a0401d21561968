puts 1 + 1
$stdout.flush
