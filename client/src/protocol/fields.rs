//! How some fields of the public types are serialized, so that their binary form stays that of the first release.

/// A field that came later. A binary format leaves it out, and the message's supplement carries it.
pub mod added {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<T: Serialize, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() { value.serialize(serializer) } else { serializer.serialize_unit() }
    }

    pub fn deserialize<'de, T: Default + Deserialize<'de>, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
        if from.is_human_readable() { T::deserialize(from) } else { <()>::deserialize(from).map(|()| T::default()) }
    }
}

/// Like [`added`], for a path.
pub mod added_path {
    use std::path::PathBuf;

    use serde::{Deserializer, Serializer};

    use super::{added, paths::Paths};

    pub fn serialize<S: Serializer>(path: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
        added::serialize(&path.wrap(), serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<PathBuf>, D::Error> {
        added::deserialize(from).map(Paths::unwrap)
    }
}

/// Paths, as text where they are UTF-8 and else as bytes. serde's own form refuses the latter.
pub mod paths {
    use std::path::PathBuf;

    use serde::{Deserialize, Deserializer, Serialize, Serializer, de::DeserializeOwned};

    use crate::protocol::{ByteBuf, platform};

    pub fn serialize<T: Paths, S: Serializer>(paths: &T, serializer: S) -> Result<S::Ok, S::Error> {
        paths.wrap().serialize(serializer)
    }

    pub fn deserialize<'de, T: Paths, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
        T::Wrapped::deserialize(from).map(T::unwrap)
    }

    pub struct AnyPath(PathBuf);

    impl Serialize for AnyPath {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            match self.0.to_str() {
                Some(text) => serializer.serialize_str(text),
                None => serializer.serialize_bytes(self.0.as_os_str().as_encoded_bytes()),
            }
        }
    }

    impl<'de> Deserialize<'de> for AnyPath {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            ByteBuf::deserialize(from).map(|bytes| Self(platform::path_from_bytes(bytes.into_vec())))
        }
    }

    pub trait Paths {
        type Wrapped: Serialize + DeserializeOwned;
        fn wrap(&self) -> Self::Wrapped;
        fn unwrap(wrapped: Self::Wrapped) -> Self;
    }

    impl Paths for PathBuf {
        type Wrapped = AnyPath;
        fn wrap(&self) -> AnyPath {
            AnyPath(self.clone())
        }
        fn unwrap(wrapped: AnyPath) -> Self {
            wrapped.0
        }
    }

    impl Paths for Option<PathBuf> {
        type Wrapped = Option<AnyPath>;
        fn wrap(&self) -> Self::Wrapped {
            self.clone().map(AnyPath)
        }
        fn unwrap(wrapped: Self::Wrapped) -> Self {
            wrapped.map(|path| path.0)
        }
    }

    impl Paths for Vec<PathBuf> {
        type Wrapped = Vec<AnyPath>;
        fn wrap(&self) -> Self::Wrapped {
            self.iter().cloned().map(AnyPath).collect()
        }
        fn unwrap(wrapped: Self::Wrapped) -> Self {
            wrapped.into_iter().map(|path| path.0).collect()
        }
    }
}

/// Reflection travels as JSON, so that it can gain fields without a new protocol.
pub mod as_json {
    use std::sync::Arc;

    use serde::{Deserialize, Deserializer, Serializer, de, ser};

    use crate::Reflection;

    pub fn serialize<S: Serializer>(reflection: &Reflection, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&serde_json::to_string(reflection).map_err(ser::Error::custom)?)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<Reflection>, D::Error> {
        serde_json::from_str(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
