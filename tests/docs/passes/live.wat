(func $unused)
(func $used (export "f"))
