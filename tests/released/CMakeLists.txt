smelt_add_test(released_test DEPENDS smelt_documents SOURCES released_test.cc
               LIBRARIES outside_fixture)
