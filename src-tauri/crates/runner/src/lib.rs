//! Acts on an approval: runs the command, confines it, fetches the URL.
