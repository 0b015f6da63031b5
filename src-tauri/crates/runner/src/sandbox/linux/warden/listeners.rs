//! Asks the kernel which TCP ports have a listener, in the network that this thread is in.

use std::io;

use rustix::net::{
    AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, netlink, recv, send, socket_with,
};

const BY_FAMILY: u16 = 20;
const LISTENING: u32 = 1 << 10;
const HEADER_BYTES: usize = 16;
/// A header, then an `inet_diag_req_v2`.
const REQUEST_BYTES: u32 = 72;

pub(super) fn has_listener(port: u16) -> io::Result<bool> {
    let socket = socket_with(
        AddressFamily::NETLINK,
        SocketType::DGRAM,
        SocketFlags::CLOEXEC,
        Some(netlink::SOCK_DIAG),
    )?;
    let mut buffer = vec![0; 32 << 10];
    for family in [libc::AF_INET, libc::AF_INET6] {
        let flags = (libc::NLM_F_REQUEST | libc::NLM_F_DUMP) as u16;
        let header =
            [&REQUEST_BYTES.to_ne_bytes()[..], &BY_FAMILY.to_ne_bytes(), &flags.to_ne_bytes(), &[0; 8]]
                .concat();
        // With a source port, the kernel lists only the sockets that have it.
        let mut request = [
            &header[..],
            &[family as u8, libc::IPPROTO_TCP as u8, 0, 0],
            &LISTENING.to_ne_bytes(),
            &port.to_be_bytes(),
        ]
        .concat();
        request.resize(REQUEST_BYTES as usize, 0);
        send(&socket, &request, SendFlags::empty())?;
        let (count, _) = recv(&socket, &mut buffer, RecvFlags::empty())?;
        if count > HEADER_BYTES && buffer.get(4..6) == Some(&BY_FAMILY.to_ne_bytes()) {
            return Ok(true);
        }
    }
    Ok(false)
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn a_port_has_a_listener_until_that_closes() {
        let [open, closed] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let ports = [&open, &closed].map(|listener| listener.local_addr().unwrap().port());
        drop(closed);
        assert_eq!(ports.map(|port| has_listener(port).unwrap()), [true, false]);
    }
}
