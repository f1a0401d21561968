(func (export "f")
  (loop $forever (br $forever)))
