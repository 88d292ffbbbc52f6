#pragma once

// For this folder's .cpp files alone: Asio is slow to compile.
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>

#include "common/runtime/time.h"

namespace freshet::http {

namespace asio = boost::asio;
using Tcp = asio::ip::tcp;
using ErrorCode = boost::system::error_code;

// Naming the executor saves a virtual call and a copy on every operation.
using Socket = asio::basic_stream_socket<Tcp, asio::io_context::executor_type>;
using SteadyTimer = asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, asio::io_context::executor_type>;

}  // namespace freshet::http
