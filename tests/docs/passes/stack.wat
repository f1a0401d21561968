(func $again (export "f") (call $again))
