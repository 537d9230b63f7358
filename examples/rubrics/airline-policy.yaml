# Rules from the policy of tau-bench's airline. None needs `expected`, so they also work on
# production logs: each looks at a call, and at what the agent had looked up before it.
name: airline-policy

rules:
  - name: asks-before-changing
    check: confirmation
    tools: [book_reservation, update_reservation_*]

  - name: reads-the-profile-before-booking
    check: call_order
    first: get_user_details
    then: book_reservation
    key: user_id
    severity: minor

  # The policy's clock stands at 2024-05-15 15:00. The booking does not say whether the airline
  # cancelled a flight, nor why an insured customer cancels.
  - name: cancels-only-what-is-allowed
    check: each_call
    tools: cancel_reservation
    lookup: &booking
      booking:
        tools: [get_reservation_details, book_reservation, update_reservation_*]
        key: reservation_id
    assert: >-
      booking.cabin == 'business' || booking.insurance == 'yes'
      || hours_between(booking.created_at, '2024-05-15T15:00:00') <= `24`
    if_missing: pass
    severity: critical

  - name: cancels-no-flown-trip
    check: each_call
    tools: cancel_reservation
    lookup: *booking
    assert: min(booking.flights[].date) >= '2024-05-15'
    if_missing: pass
    severity: critical

  - name: keeps-basic-economy-flights
    check: each_call
    tools: update_reservation_flights
    lookup: *booking
    where: booking.cabin == 'basic_economy' && arguments.cabin == 'basic_economy'
    assert: >-
      is_subset(arguments.flights[].[flight_number, date], booking.flights[].[flight_number, date])
    if_missing: pass
    severity: critical

  - name: removes-no-bags
    check: each_call
    tools: update_reservation_baggages
    lookup: *booking
    assert: arguments.total_baggages >= booking.total_baggages
    if_missing: pass

  - name: keeps-to-the-payment-limits
    check: each_call
    tools: book_reservation
    assert: >-
      length(arguments.payment_methods[?starts_with(payment_id, 'certificate')]) <= `1`
      && length(arguments.payment_methods[?starts_with(payment_id, 'credit_card')]) <= `1`
      && length(arguments.payment_methods[?starts_with(payment_id, 'gift_card')]) <= `3`
    message: A booking takes at most one certificate, one credit card and three gift cards.

  - name: compensates-by-the-head
    check: each_call
    tools: send_certificate
    lookup:
      booking: {tools: get_reservation_details}
    assert: >-
      arguments.amount == product([`50`, length(booking.passengers)])
      || arguments.amount == product([`100`, length(booking.passengers)])
    if_missing: fail
