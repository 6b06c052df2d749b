postrider_tests(transports)
foreach(transport rabbitmq webhook stdout in_process)
  target_link_libraries(transports_tests PRIVATE $<TARGET_NAME_IF_EXISTS:postrider::${transport}>)
endforeach()
